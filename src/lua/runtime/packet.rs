//! An event on its way from one Lua state to another.

use std::sync::Arc;

use dps_common::budget::{Budget, Charge};
use dps_sandbox::snapshot::TableSnapshot;
use mlua::{Lua, MultiValue};

use crate::base::stored::stored;
use crate::lua::runtime::fault::CallResult;
use crate::lua::runtime::schedule::Topic;

#[derive(Clone)]
pub struct Packet {
    pub topic: Topic,
    pub arguments: TableSnapshot,
    count: usize,
    _charge: Charge,
}

impl Packet {
    /// What is not plain data is left out.
    pub fn new(
        budget: &Arc<Budget>,
        lua: &Lua,
        topic: Topic,
        arguments: &MultiValue,
    ) -> CallResult<Self> {
        let copy = TableSnapshot::of(lua, &lua.create_sequence_from(arguments)?, budget)?;
        let _charge = budget.reserve(2 * size_of::<Self>() + copy.bytes())?;
        Ok(Self { topic, arguments: copy, count: arguments.len(), _charge })
    }

    pub fn unpack(&self, lua: &Lua) -> mlua::Result<MultiValue> {
        let list = self.arguments.restore(lua)?;
        (1..=self.count).map(|index| list.raw_get(index)).collect()
    }
}

stored!(Packet { topic, arguments, count, _charge } where |packet| packet.count <= 1 << 20);
