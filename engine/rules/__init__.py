"""Association rules: made from a family, and then read, queried and written like one."""
