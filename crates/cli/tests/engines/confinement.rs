//! Each kind of confinement, for real, as root and as an ordinary user.

mod destruction;
mod files;
mod mock;
mod network;
mod owner;
mod world;
