"""Mappings: the roles of columns, their bins, and the groups and taxonomies of labels."""
