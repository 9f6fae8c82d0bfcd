for (const card of document.querySelectorAll("[data-slider]")) {
  const [setting, limits, moved, start] = JSON.parse(card.dataset.slider);
  const [low, high] = JSON.parse(card.dataset.range);
  const slider = card.querySelector("input");
  const line = card.querySelector("code");
  const show = () => {
    const at = Number(slider.value);
    const count = Math.abs(moved[at]).toLocaleString("en");
    card.querySelector(".limit").style.left = `${Math.min((100 * (limits[at] - low)) / (high - low), 100)}%`;
    card.querySelector("output").textContent =
      at === start ? "This is the limit of the run."
      : moved[at] > 0 ? `${count} that fail only this rule would pass it.`
      : moved[at] < 0 ? `${count} kept would be dropped.`
      : "No document would change sides.";
    line.textContent = `--set ${setting}=${limits[at]}`;
  };
  slider.addEventListener("input", show);
  card.querySelector("button").addEventListener("click", () => {
    getSelection().selectAllChildren(line);
    navigator.clipboard?.writeText(line.textContent);
  });
  show();
}
document.querySelector("#funnel").addEventListener("click", ({ target }) => {
  if (target.hash) document.getElementById(decodeURIComponent(target.hash.slice(1))).open = true;
});
