"""Scorers that run the product through its command line, beside its peers. docs/data.md defines their figures."""
