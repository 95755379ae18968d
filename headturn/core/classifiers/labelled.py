"""A dictionary whose people may own different numbers of atoms."""

from dataclasses import dataclass

import numpy as np

from headturn.core.arrays import Floats, Indices
from headturn.core.classifiers.ridge import person_residuals


@dataclass(frozen=True)
class LabelledAtoms:
    atoms: Floats  # (atoms, features), one atom a row
    owners: Indices  # (atoms,), numbered from 0 with no gaps

    def rows_by_person(self) -> list[Indices]:
        return [np.flatnonzero(self.owners == person) for person in range(self.owners.max() + 1)]

    def person_means(self) -> Floats:
        """(people, features)."""
        return np.stack([self.atoms[rows].mean(axis=0) for rows in self.rows_by_person()])

    def residuals(self, coefficients: Floats, probes: Floats) -> Floats:
        """|y - A_i x_i|. coefficients: (n, atoms). probes: (n, features). Returns (n, people)."""
        # One person's block broadcasts over all the probes.
        by_person = [
            person_residuals(self.atoms[None, rows], coefficients[:, rows], probes)
            for rows in self.rows_by_person()
        ]
        return np.stack(by_person, axis=1)
