// Starts the page, or says why it cannot. It is written in ES5, so that any browser can say so.
(function () {
  var status = document.getElementById("status");
  var folder = document.querySelector("script[src]").src.replace(/boot\.js$/, "");
  // A module with one vector instruction.
  var simd = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15, 11];

  function say(text) {
    status.setAttribute("role", "alert");
    status.textContent = text;
  }

  function lack() {
    if (!window.WebAssembly) return "WebAssembly is missing or switched off";
    if (!window.WebAssembly.validate(new window.Uint8Array(simd))) return "its WebAssembly has no SIMD";
    if (!window.Worker) return "Web Workers are missing or switched off";
    if (!window.CSS || !CSS.supports("color", "light-dark(red, red)")) return "its CSS is too old";
  }

  if (location.protocol === "file:") {
    say("Context Lab cannot run from a file. Serve this folder over HTTP, for example with: python3 -m http.server");
  } else if (lack()) {
    say("This browser cannot run Context Lab: " + lack() + ". Use a Chrome, Edge, Firefox or Safari from mid-2024 or later.");
  } else {
    status.textContent = "Loading\u2026";
    var script = document.createElement("script");
    script.type = "module";
    script.src = folder + "start.js";
    script.onerror = function () {
      say("Context Lab could not be loaded. Check the connection, and reload.");
    };
    document.head.appendChild(script);
  }
})();
