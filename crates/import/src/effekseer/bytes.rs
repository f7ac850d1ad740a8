//! Effekseer's binary files: little-endian numbers, and chunks with four letters for a name.

use crate::reader::Parsed;

pub struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub fn take(&mut self, count: usize) -> Parsed<&'a [u8]> {
        Ok(self.0.split_off(..count).ok_or("it is cut short")?)
    }

    pub fn array<const N: usize>(&mut self) -> Parsed<[u8; N]> {
        let (first, rest) = self.0.split_first_chunk().ok_or("it is cut short")?;
        self.0 = rest;
        Ok(*first)
    }

    pub fn short(&mut self) -> Parsed<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn word(&mut self) -> Parsed<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn floats<const N: usize>(&mut self) -> Parsed<[f32; N]> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = f32::from_le_bytes(self.array()?);
        }
        Ok(numbers)
    }

    /// Reads all the chunks that are left, so that a file is refused wherever it is cut.
    pub fn chunk(mut self, wanted: &str) -> Parsed<&'a [u8]> {
        let mut found = None;
        while !self.0.is_empty() {
            let name = self.take(4)?;
            let length = self.word()?;
            let data = self.take(length as usize)?;
            found = found.or((name == wanted.as_bytes()).then_some(data));
        }
        found.ok_or_else(|| format!("it is cut short, or has no {wanted} chunk"))
    }
}
