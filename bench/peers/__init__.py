"""The other samplers, each run by a script in its own environment.

A script starts with the arguments `folder n p family prior method` and reads X (by columns) and y
as float64 from that folder. For each line `tune draws thin seconds seed` on its input it runs one
chain, writes `means` and `traces` there, and prints `done cpu compile peak` and the traces' names.
"""
