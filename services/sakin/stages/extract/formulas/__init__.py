"""The TeX of a formula, from any of the ways in which pages hold one."""
