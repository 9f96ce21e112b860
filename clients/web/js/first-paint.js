// A blocking script, not a module, so that a chosen theme is in place before anything is drawn.
try {
  const theme = JSON.parse(localStorage.getItem("fivefold.theme") ?? "null");
  if (theme) document.documentElement.dataset.theme = theme;
} catch {
  // Without storage the system's theme applies.
}
