"""The indices that apply to the minerals found: each is given with an error bar, or withheld with its reason.

An index is meant to be that of its own mineral. What others add to its band widens the error bar, up to a limit. Each
index is read at once in all the scans that it applies to.
"""
