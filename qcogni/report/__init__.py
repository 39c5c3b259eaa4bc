"""HTML and SVG of steps, graphs and routes: the pieces that the pages show, and the report made of them."""
