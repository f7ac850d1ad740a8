//! How a call from Lua can fail.

use dps_common::budget::Overrun;
use mlua::Value;

use crate::base::error::Error;

/// Why a call from Lua did not return.
#[derive(Debug)]
pub enum Fault {
    /// Becomes a string, with the place and the name of the call.
    Refused(Error),
    /// An error of the script's own, on its way up unchanged.
    Raised(Value),
    /// Suspends a `Start` coroutine for this many seconds.
    Wait(f64),
    Lua(mlua::Error),
}

pub type CallResult<T = ()> = Result<T, Fault>;

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<Overrun> for Fault {
    fn from(overrun: Overrun) -> Self {
        Error::from(overrun).into()
    }
}

impl From<mlua::Error> for Fault {
    fn from(error: mlua::Error) -> Self {
        Self::Lua(error)
    }
}
