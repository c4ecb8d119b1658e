"""An experiment: do checks lower the share of unsupported claims that are accepted, beyond what retrieval does?"""
