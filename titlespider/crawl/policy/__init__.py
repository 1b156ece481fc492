"""How much to ask for, how long to wait, and whose fault a failure is.

Nothing here touches the network or reads a clock: the middlewares tell it what happened and when.

- `concurrency`: how many requests our link, CPU and memory can take.
- `link`: whether slow bodies are the fault of our link or of the servers.
- `lookups`: how many names our resolver can take.
- `outage`: whether our own network is down.
- `pace`: how fast one host wants to be asked.
- `patience`: when to give up on one site.
"""
