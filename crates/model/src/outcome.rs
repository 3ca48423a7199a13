//! How a command ends. The exit codes are the same for every command.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Pass,
    GateFailed,
    BadInput,
    NotMeasured,
}

impl Outcome {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Pass => 0,
            Self::GateFailed => 1,
            Self::BadInput => 2,
            Self::NotMeasured => 3,
        }
    }

    /// Where several apply: bad input, then a failed gate, then not measured.
    pub fn and(self, other: Self) -> Self {
        [Self::BadInput, Self::GateFailed, Self::NotMeasured]
            .into_iter()
            .find(|&outcome| outcome == self || outcome == other)
            .unwrap_or(Self::Pass)
    }
}

#[cfg(test)]
mod tests {
    use super::Outcome::*;

    #[test]
    fn bad_input_outranks_a_failed_gate_which_outranks_not_measured() {
        let ranked = [BadInput, GateFailed, NotMeasured, Pass];
        for (rank, &higher) in ranked.iter().enumerate() {
            for &lower in &ranked[rank..] {
                assert_eq!(higher.and(lower), higher);
                assert_eq!(lower.and(higher), higher);
            }
        }
    }
}
