"""The record of a design: its candidates, findings, judgments and promotions. It only grows."""
