//! Which guards have surely been passed at a point of the code.

/// A rule's place in the config or, without config, a function that looks like a guard.
pub type GuardId = u32;

/// Sorted. `None` where control never comes, which lacks no guard.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Passed(Option<Vec<GuardId>>);

impl Passed {
    pub const NOTHING: Self = Self(Some(Vec::new()));
    pub const UNREACHED: Self = Self(None);

    pub fn only(guard: GuardId) -> Self {
        Self(Some(vec![guard]))
    }

    pub fn is_reached(&self) -> bool {
        self.0.is_some()
    }

    pub fn has(&self, guard: GuardId) -> bool {
        self.0.as_ref().is_none_or(|all| all.binary_search(&guard).is_ok())
    }

    pub fn guards(&self) -> &[GuardId] {
        self.0.as_deref().unwrap_or_default()
    }

    /// After both.
    pub fn and(&self, other: &Self) -> Self {
        Self(self.0.as_ref().zip(other.0.as_ref()).map(|(own, other)| {
            let mut all = [&own[..], other].concat();
            all.sort_unstable();
            all.dedup();
            all
        }))
    }

    /// After one of the two.
    pub fn or(&self, other: &Self) -> Self {
        let Some(own) = &self.0 else { return other.clone() };
        Self(Some(own.iter().copied().filter(|guard| other.has(*guard)).collect()))
    }
}

/// What is passed if a value is truthy, and if it is falsy.
#[derive(Debug, Clone)]
pub struct Branches {
    pub yes: Passed,
    pub no: Passed,
}

impl Branches {
    pub fn either_way(passed: Passed) -> Self {
        Self { yes: passed.clone(), no: passed }
    }

    pub fn surely(is_truthy: bool, passed: Passed) -> Self {
        let branches = Self { yes: passed, no: Passed::UNREACHED };
        if is_truthy { branches } else { branches.negated() }
    }

    pub fn negated(self) -> Self {
        Self { yes: self.no, no: self.yes }
    }

    /// What is passed when nobody looks at the value.
    pub fn regardless(&self) -> Passed {
        self.yes.or(&self.no)
    }

    /// The same, with neither answer ruled out.
    pub fn open(self) -> Self {
        let is_open = self.yes.is_reached() && self.no.is_reached();
        if is_open { self } else { Self::either_way(self.regardless()) }
    }

    pub fn or(&self, other: &Self) -> Self {
        Self { yes: self.yes.or(&other.yes), no: self.no.or(&other.no) }
    }

    pub fn and(&self, other: &Self) -> Self {
        Self { yes: self.yes.and(&other.yes), no: self.no.and(&other.no) }
    }
}

/// An expression's branches, and the one that awaiting its value would give.
#[derive(Debug, Clone)]
pub struct Effect {
    pub now: Branches,
    pub awaited: Branches,
}

impl From<Branches> for Effect {
    fn from(now: Branches) -> Self {
        Self { awaited: now.clone(), now }
    }
}

impl From<Passed> for Effect {
    fn from(passed: Passed) -> Self {
        Branches::either_way(passed).into()
    }
}

impl Effect {
    pub fn promise(now: Passed, awaited: Branches) -> Self {
        Self { now: Branches::either_way(now), awaited }
    }

    pub fn or(&self, other: &Self) -> Self {
        Self { now: self.now.or(&other.now), awaited: self.awaited.or(&other.awaited) }
    }

    pub fn and(&self, other: &Self) -> Self {
        Self { now: self.now.and(&other.now), awaited: self.awaited.and(&other.awaited) }
    }

    pub fn after(&self, passed: &Passed) -> Self {
        self.and(&passed.clone().into())
    }

    pub fn open(self) -> Self {
        Self { now: self.now.open(), awaited: self.awaited.open() }
    }
}
