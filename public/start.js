import start from "./context-lab.js";
import { keepOffline } from "./offline.js";

// boot.js listens on this script's element, which a rejected promise would not reach.
start().then(keepOffline, () => document.querySelector("script[type=module]").dispatchEvent(new Event("error")));
