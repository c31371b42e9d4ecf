"""Earnings-21 and Earnings-22: 158 hours of earnings calls, transcribed by Rev.com.

https://github.com/revdotcom/speech-datasets
"""
