//! A sale's checklist, and the alerts.
