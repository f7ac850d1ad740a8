//! Tests of the state machine and the simulation together.

mod frames;
mod growth;

mod model;
