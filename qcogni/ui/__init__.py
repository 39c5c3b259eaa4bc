"""What the pages share: state, maps, charts and the graph editor."""
