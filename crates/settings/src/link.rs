use std::fmt::{self, Display, Formatter};

use lab_trace::Source;

use crate::{EDITOR, Edit, FIELDS, Field, Frame, Problem, Scope, Settings, Splice};

/// A run and the view of it: the page's fragment, and the CLI's argument.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    /// The settings at step 1.
    base: Settings,
    /// In step order, at most one for a step and field.
    changes: Vec<Change>,
    /// In step order, at most one for a step and source.
    edits: Vec<Edit>,
    /// The selected step.
    pub step: Option<u32>,
    /// Whether the controls act from the selected step on, and not on the whole run.
    pub from_step: bool,
    /// Which of the tab's runs on record is shown in place of the mock's.
    pub kept: Option<u32>,
    pub frame: Frame,
}

/// A setting's value from `step` on.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub step: u32,
    pub field: &'static Field,
    pub value: String,
}

impl Link {
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    pub fn edits(&self) -> &[Edit] {
        &self.edits
    }

    pub fn settings_at(&self, step: u32) -> Settings {
        let mut settings = self.base.clone();
        for change in self.changes.iter().take_while(|change| change.step <= step) {
            (change.field.set)(&mut settings, &change.value);
        }
        settings
    }

    /// Gives `field` this value at `step`, until a later change.
    pub(crate) fn insert(
        &mut self,
        step: u32,
        field: &'static Field,
        text: &str,
    ) -> Result<(), Problem> {
        if step > 1 && !field.can_change_mid_run() {
            return Err(Problem::FixedForTheRun { key: format!("at.{step}.{}", field.key) });
        }
        let mut settings = self.base.clone();
        (field.set)(&mut settings, text.trim()).ok_or_else(|| Problem::BadValue {
            key: if step > 1 { format!("at.{step}.{}", field.key) } else { field.key.into() },
            value: text.into(),
            expected: field.control.expected(),
        })?;
        if step > 1 {
            self.undo_change(step, field);
            let index = self.changes.partition_point(|change| change.step <= step);
            self.changes.insert(index, Change { step, field, value: (field.get)(&settings) });
        } else {
            self.base = settings;
        }
        Ok(())
    }

    /// Gives `field` this value from `step` to the end of the run.
    pub fn set_from(
        &mut self,
        step: u32,
        field: &'static Field,
        text: &str,
    ) -> Result<(), Problem> {
        self.insert(step, field, text)?;
        let value_at = |step| (field.get)(&self.settings_at(step));
        let is_needless = step > 1 && value_at(step) == value_at(step - 1);
        let last_kept = if is_needless { step - 1 } else { step };
        self.changes.retain(|change| change.field != field || change.step <= last_kept);
        Ok(())
    }

    pub fn undo_change(&mut self, step: u32, field: &Field) {
        self.changes.retain(|change| (change.step, change.field) != (step, field));
    }

    pub fn edit(&self, step: u32, source: Source) -> Option<&Splice> {
        let edit = self.edits.iter().find(|edit| (edit.step, edit.source) == (step, source));
        edit.map(|edit| &edit.splice)
    }

    /// Replaces the edit of `source` at `step`; `None` undoes it.
    pub fn set_edit(&mut self, step: u32, source: Source, splice: Option<Splice>) {
        self.edits.retain(|edit| (edit.step, edit.source) != (step, source));
        if let Some(splice) = splice {
            let index =
                self.edits.partition_point(|edit| (edit.step, edit.source) < (step, source));
            self.edits.insert(index, Edit { step, source, splice });
        }
    }

    /// Forgets all that is tied to a step.
    pub fn clear_steps(&mut self) {
        self.changes.clear();
        self.edits.clear();
        (self.step, self.from_step) = (None, false);
    }

    /// All of the link that bears on the first `steps` of its run.
    pub fn up_to(&self, steps: u32) -> Self {
        let mut link = self.run_only();
        link.changes.retain(|change| change.step <= steps);
        link.edits.retain(|edit| edit.step <= steps);
        link
    }

    /// Each key of the run whose value differs: the key, its value here, and its value in `other`.
    pub fn differences(&self, other: &Self) -> Vec<[String; 3]> {
        let [ours, theirs] = [self, other].map(|link| {
            let text = link.run_only().to_string();
            form_urlencoded::parse(text.as_bytes()).into_owned().collect::<Vec<_>>()
        });
        let value =
            |pairs: &[(String, String)], key: &str| match pairs.iter().find(|it| it.0 == key) {
                Some((_, value)) => value.clone(),
                None => Field::named(key).map(Field::default_value).unwrap_or_default(),
            };
        let only_theirs = theirs.iter().filter(|(key, _)| ours.iter().all(|it| it.0 != *key));
        let rows = ours
            .iter()
            .chain(only_theirs)
            .map(|(key, _)| [key.clone(), value(&ours, key), value(&theirs, key)]);
        rows.filter(|[_, ours, theirs]| ours != theirs).collect()
    }

    /// The keys of the settings that differ at any step, with [`EDITOR`] for an edit.
    pub fn controls_changed(&self, other: &Self) -> Vec<&'static str> {
        let changes = |link: &Self, field: &'static Field| {
            let changes = link.changes.iter().filter(|change| change.field == field);
            ((field.get)(&link.base), changes.cloned().collect::<Vec<_>>())
        };
        let fields = FIELDS.iter().filter(|&field| changes(self, field) != changes(other, field));
        fields.map(|field| field.key).chain((self.edits != other.edits).then_some(EDITOR)).collect()
    }

    /// The link without its view, so that equal runs have equal links.
    pub fn run_only(&self) -> Self {
        Self { step: None, from_step: false, kept: None, frame: Frame::default(), ..self.clone() }
    }
}

impl From<Settings> for Link {
    fn from(base: Settings) -> Self {
        Self { base, ..Self::default() }
    }
}

impl Display for Link {
    /// Defaults are left out.
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut query = form_urlencoded::Serializer::new(String::new());
        for field in FIELDS {
            let value = (field.get)(&self.base);
            if value != field.default_value() {
                query.append_pair(field.key, &value);
            }
        }
        for Change { step, field, value } in &self.changes {
            query.append_pair(&format!("at.{step}.{}", field.key), value);
        }
        for edit in &self.edits {
            query.append_pair(&edit.key(), &edit.splice.to_string());
        }
        query.extend_pairs(self.step.map(|step| ("step", step.to_string())));
        query.extend_pairs(self.from_step.then(|| ("scope", Scope::Step.to_string())));
        query.extend_pairs(self.kept.map(|id| ("kept", id.to_string())));
        query.extend_pairs(self.frame.pairs());
        f.write_str(&query.finish())
    }
}
