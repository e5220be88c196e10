import start from "./lab-worker.js";

// A rejected promise would stay in the worker; a reported error reaches the page.
start().catch(reportError);
