//! The code of a script's functions, by a hash that is the same in every process.
//!
//! Lua cannot make a closure of a function within a chunk, but by running the chunk. So the
//! function is cut out of the chunk's dump, and loaded as a chunk of its own. Only what this process
//! has compiled is ever loaded. The layout is that of `ldump.c` in Lua 5.4.

use std::ops::Range;

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;

/// The bytes of a dump before the number of its function's upvalues.
const HEADER: usize = 31;

/// One function within a dump.
struct Found {
    id: u64,
    upvalues: u8,
    /// All of it but the name of its source.
    body: Range<usize>,
}

struct Dump<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Dump<'_> {
    fn byte(&mut self) -> u8 {
        self.at += 1;
        self.bytes[self.at - 1]
    }

    /// Seven bits to a byte, highest first. The top bit marks the last.
    fn size(&mut self) -> usize {
        let mut size = 0;
        loop {
            let byte = self.byte();
            size = size << 7 | usize::from(byte & 0x7f);
            if byte >= 0x80 {
                return size;
            }
        }
    }

    fn skip_string(&mut self) {
        self.at += self.size().saturating_sub(1);
    }

    fn skip_list(&mut self, skip_one: impl Fn(&mut Self)) -> usize {
        let count = self.size();
        (0..count).for_each(|_| skip_one(self));
        count
    }

    fn skip_lines(&mut self) {
        self.size();
        self.size();
    }

    fn skip_constant(&mut self) {
        match self.byte() & 0x0f {
            3 => self.at += 8,
            4 => self.skip_string(),
            _ => {}
        }
    }

    /// Adds a function, after those within it, and returns its id. Names and the lines of single
    /// instructions do not count in that.
    fn function(&mut self, found: &mut Vec<Found>) -> u64 {
        self.skip_string();
        let start = self.at;
        self.skip_lines();
        self.at += 3;
        self.at += 4 * self.size();
        self.skip_list(Self::skip_constant);
        let upvalues = self.skip_list(|dump| dump.at += 3) as u8;
        let mut hash = Box::new(Xxh3::new());
        hash.update(&self.bytes[start..self.at]);
        for _ in 0..self.size() {
            hash.update(&self.function(found).to_le_bytes());
        }
        self.at += self.size();
        self.skip_list(Self::skip_lines);
        self.skip_list(|dump| {
            dump.skip_string();
            dump.skip_lines();
        });
        self.skip_list(Self::skip_string);
        found.push_mut(Found { id: hash.digest(), upvalues, body: start..self.at }).id
    }
}

/// The id of a closure's code.
pub fn id_of(function: &Function) -> u64 {
    Dump { bytes: &function.dump(true), at: HEADER + 1 }.function(&mut Vec::new())
}

#[derive(Default)]
pub struct Prototypes {
    /// Each chunk's dump, with the end of its source's name.
    dumps: Vec<(Vec<u8>, usize)>,
    by_id: FxHashMap<u64, (usize, Found)>,
}

impl Prototypes {
    /// Adds a chunk, and all the functions within it.
    pub fn add(&mut self, chunk: &Function) {
        let bytes = chunk.dump(false);
        let mut found = Vec::new();
        Dump { bytes: &bytes, at: HEADER + 1 }.function(&mut found);
        let name_end = found.last().map_or(0, |main| main.body.start);
        self.by_id.extend(found.into_iter().map(|own| (own.id, (self.dumps.len(), own))));
        self.dumps.push((bytes, name_end));
    }

    pub fn has(&self, id: u64) -> bool {
        self.by_id.contains_key(&id)
    }

    /// A new closure, whose upvalues are still to be set.
    pub fn instantiate(&self, lua: &Lua, id: u64) -> mlua::Result<Function> {
        let missing = || mlua::Error::runtime("it has a function that the script has not");
        let (chunk, Found { upvalues, body, .. }) = self.by_id.get(&id).ok_or_else(missing)?;
        let (dump, name_end) = &self.dumps[*chunk];
        let parts =
            [&dump[..HEADER], &[*upvalues], &dump[HEADER + 1..*name_end], &dump[body.clone()]];
        lua.load(parts.concat()).set_mode(ChunkMode::Binary).into_function()
    }
}
