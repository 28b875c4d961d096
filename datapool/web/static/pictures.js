// A picture that the supplier's server no longer has leaves no broken frame. Its link stays under Media.

for (const picture of document.querySelectorAll(".gallery img")) {
  picture.decode().catch(() => picture.closest("a").remove());
}
