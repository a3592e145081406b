"""Mappings: the roles of columns, bins, groups and taxonomies."""
