//! An event on its way from one Lua state to another.

use mlua::{Lua, MultiValue};

use crate::base::limits::Charge;
use crate::lua::runtime::fault::CallResult;
use crate::lua::runtime::host::Host;
use crate::lua::runtime::persist::PersistedTable;
use crate::lua::runtime::schedule::Topic;

#[derive(Clone)]
pub struct Packet {
    pub topic: Topic,
    pub arguments: PersistedTable,
    count: usize,
    _charge: Charge,
}

impl Packet {
    /// What is not plain data is left out.
    pub fn new(host: &Host, lua: &Lua, topic: Topic, arguments: &MultiValue) -> CallResult<Self> {
        let copy = PersistedTable::of(lua, &lua.create_sequence_from(arguments)?, host.budget())?;
        let _charge = host.budget().reserve(2 * size_of::<Self>() + copy.bytes())?;
        Ok(Self { topic, arguments: copy, count: arguments.len(), _charge })
    }

    pub fn unpack(&self, lua: &Lua) -> mlua::Result<MultiValue> {
        let list = self.arguments.restore(lua)?;
        (1..=self.count).map(|index| list.raw_get(index)).collect()
    }
}
