"""Europarl-ASR: 1,300 hours of speeches in the European Parliament, from the MLLP group.

https://github.com/mllpresearch/Europarl-ASR. docs/europarl-asr.md says what is known of its files.
"""
