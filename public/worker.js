import start from "./lab-worker.js";
import { holdLifeline } from "./lifeline.js";

// A rejected promise would stay in the worker; a reported error reaches the page.
holdLifeline().then(() => start()).catch(reportError);
