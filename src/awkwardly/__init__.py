"""Awkwardly: which messages need an answer, and what could I say?"""
