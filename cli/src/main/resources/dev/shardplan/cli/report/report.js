// A diagram that had to shrink goes to its full size on a click, around the place clicked.
for (const diagram of document.querySelectorAll('.diagram')) {
  const svg = diagram.firstElementChild;
  new ResizeObserver(() =>
    diagram.classList.toggle('shrunk', svg.clientWidth + 1 < svg.viewBox.baseVal.width)
  ).observe(diagram);

  diagram.addEventListener('click', click => {
    if (!diagram.matches('.shrunk, .full') || !getSelection().isCollapsed) {
      return;
    }
    const before = svg.getBoundingClientRect();
    diagram.classList.toggle('full');
    const after = svg.getBoundingClientRect();
    const growth = after.width / before.width;
    const row = diagram.closest('.side-by-side');
    (row ?? diagram).scrollBy(after.left + (click.clientX - before.left) * growth - click.clientX, 0);
    (row ?? window).scrollBy(0, after.top + (click.clientY - before.top) * growth - click.clientY);
  });
}
