from headturn.app.gui.state.work import Background, Failed, Job, Latest, Polls, Worker

__all__ = ["Background", "Failed", "Job", "Latest", "Polls", "Worker"]
