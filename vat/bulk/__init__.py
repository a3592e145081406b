"""Kernels that are not about VATs: parsing, sorting, generating, and families as text."""
