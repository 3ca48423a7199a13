//! Every runner. Of two that a project shows equal signs of, the earlier one is taken.

use crate::factory::{Factory, Source};
use crate::{cargo, command, js, python};

macro_rules! runners {
    ($($kind:ident: $factory:path,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum RunnerKind { $($kind),* }

        impl RunnerKind {
            pub const ALL: [Self; [$(Self::$kind),*].len()] = [$(Self::$kind),*];

            pub(crate) fn factory(self) -> &'static Factory {
                match self { $(Self::$kind => &$factory),* }
            }
        }
    };
}

runners! {
    Vitest: js::vitest::FACTORY,
    Jest: js::jest::FACTORY,
    Mocha: js::mocha::FACTORY,
    Node: js::node::FACTORY,
    Bun: js::bun::FACTORY,
    Pytest: python::pytest::FACTORY,
    Unittest: python::unittest::FACTORY,
    Django: python::django::FACTORY,
    Cargo: cargo::FACTORY,
    Nextest: cargo::NEXTEST,
    Command: command::FACTORY,
}

impl RunnerKind {
    /// As it is spelled in the config.
    pub fn name(self) -> &'static str {
        self.factory().name
    }

    pub(crate) fn driver(self) -> Option<&'static js::Driver> {
        match &self.factory().source {
            Source::Script(driver) => Some(driver),
            Source::Own(_) => None,
        }
    }
}
