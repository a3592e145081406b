"""Tables: each file format or frame gives grids of cells, and a layout makes records of those."""
