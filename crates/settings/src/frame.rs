use crate::parse::{read_choice, read_value};
use crate::{Field, Mode, Panel, Problem, Screen, Theme};

/// In `hide`, `lock` and `show`: every control.
const ALL: &str = "all";
/// In `hide`, `lock` and `show`: the editor of messages.
pub const EDITOR: &str = "edit";

/// How the page is laid out around a run. It stays when the run changes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// `None` follows the system.
    pub theme: Option<Theme>,
    pub mode: Option<Mode>,
    /// Shown in place of the playground or the lesson.
    pub screen: Option<Screen>,
    pub lesson: Option<String>,
    /// The name or the number of one of the lesson's pages.
    pub page: Option<String>,
    /// The link holds the whole run. Otherwise its settings are added to those of the lesson's page.
    pub is_whole: bool,
    /// Keys of settings, and names of panels.
    pub hide: Vec<String>,
    pub lock: Vec<String>,
    pub show: Vec<String>,
}

/// What a user may do with a control.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Open,
    Locked,
    Hidden,
}

impl Frame {
    /// `key` is a setting's, or [`EDITOR`].
    pub fn access(&self, key: &str) -> Access {
        let names = |list: &[String], name: &str| list.iter().any(|it| it == name);
        let lists = [
            (&self.hide, Access::Hidden),
            (&self.lock, Access::Locked),
            (&self.show, Access::Open),
        ];
        // A name outranks `all`, so that `hide=all&show=clock` shows the clock alone.
        let find = |name| lists.iter().find(|(list, _)| names(list, name)).map(|it| it.1);
        find(key).or_else(|| find(ALL)).unwrap_or(Access::Open)
    }

    pub fn grant(&mut self, key: &str, access: Access) {
        let is_replaced =
            |name: &String| name == key || key == ALL && name.parse::<Panel>().is_err();
        for list in [&mut self.show, &mut self.lock, &mut self.hide] {
            list.retain(|name| !is_replaced(name));
        }
        if self.access(key) != access {
            [&mut self.show, &mut self.lock, &mut self.hide][access as usize].push(key.into());
        }
    }

    pub fn shows(&self, panel: Panel) -> bool {
        !self.hide.contains(&panel.to_string())
    }

    /// The same look, with no lesson or screen.
    pub fn playground(&self) -> Self {
        Self { screen: None, lesson: None, page: None, is_whole: false, ..self.clone() }
    }

    /// Returns whether the key is one of the frame's.
    pub(crate) fn read(&mut self, key: &str, value: &str) -> Result<bool, Problem> {
        match key {
            "theme" => self.theme = Some(read_choice(key, value, Theme::ALTERNATIVES)?),
            "mode" => self.mode = Some(read_choice(key, value, Mode::ALTERNATIVES)?),
            "screen" => self.screen = Some(read_choice(key, value, Screen::ALTERNATIVES)?),
            "lesson" => self.lesson = Some(value.into()),
            "page" => self.page = Some(value.into()),
            "whole" => self.is_whole = read_value(key, value, "true or false")?,
            "hide" | "lock" | "show" => {
                let is_known = |name: &String| {
                    let is_panel = key == "hide" && name.parse::<Panel>().is_ok();
                    is_panel || [ALL, EDITOR].contains(&&**name) || Field::named(name).is_some()
                };
                let names = value.split([',', ' ']).filter(|name| !name.is_empty());
                let (known, unknown): (_, Vec<_>) =
                    names.map(str::to_ascii_lowercase).partition(is_known);
                match key {
                    "hide" => self.hide = known,
                    "lock" => self.lock = known,
                    _ => self.show = known,
                }
                if let Some(value) = unknown.into_iter().next() {
                    let expected = "keys of settings, edit or all".into();
                    return Err(Problem::BadValue { key: key.into(), value, expected });
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(crate) fn pairs(&self) -> impl Iterator<Item = (&'static str, String)> {
        let list = |names: &[String]| (!names.is_empty()).then(|| names.join(","));
        let values = [
            ("screen", self.screen.map(|it| it.to_string())),
            ("lesson", self.lesson.clone()),
            ("page", self.page.clone()),
            ("whole", self.is_whole.then(|| true.to_string())),
            ("hide", list(&self.hide)),
            ("lock", list(&self.lock)),
            ("show", list(&self.show)),
            ("mode", self.mode.map(|it| it.to_string())),
            ("theme", self.theme.map(|it| it.to_string())),
        ];
        values.into_iter().filter_map(|(key, value)| Some((key, value?)))
    }
}
