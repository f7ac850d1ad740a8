//! Tests of the state machine and the simulation together.

mod growth;
mod model;
