//! The fork server, and the other shims that every Python runner needs.

use super::Shims;

pub(super) const SHARED: [Shims; 2] = [
    &[
        ("main.py", include_str!("../main.py")),
        ("_incisor/__init__.py", include_str!("../__init__.py")),
    ],
    shims!("shims":
        "__init__" "bytecode" "checkpoints" "defaults" "django_state" "driver" "effects" "fork_point" "forkability"
        "freezing" "imports" "infection" "leftovers" "messages" "objects" "probe" "protocol" "pure" "recorder"
        "sequences" "server" "setup" "spool" "start" "state" "tally" "transactions" "warm_process"
    ),
];
