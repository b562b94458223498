"""The work that an opened study is asked for. `studies/exchange/additions.py` reads and stores the added rows."""
