"""Enrolment, tracking and recognition: the one path behind every interface."""
