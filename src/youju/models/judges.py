from youju.models.entailment import Entailment as Judges

__all__ = ["Judges"]
