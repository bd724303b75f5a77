//! The bytes that say where a term occurs.
//!
//! ```text
//! run      posting*, by rising document
//! posting  document-gap:varint  head:u8  units
//! head     count code (4 bits), in path, in a symbol's name, shape of units (2 bits)
//! units    nothing; or one unit; or byte-length, then (unit-gap << 3 | in name << 2 | count code)*
//! ```
//! A unit is the text of one symbol, less the symbols inside it: unit `n` is symbol `n - 1`, and unit
//! 0, which is not recorded, is the rest of the file.

/// The counts that four bits stand for. Scoring flattens large counts anyway.
const FILE_COUNTS: [u16; 16] = [0, 1, 2, 3, 4, 5, 6, 8, 10, 14, 20, 30, 45, 70, 120, 250];
const UNIT_COUNTS: [u16; 4] = [1, 2, 3, 6];

const IN_PATH: u8 = 1 << 4;
const IN_NAME: u8 = 1 << 5;
const ONE_UNIT: u8 = 1 << 6;
const MANY_UNITS: u8 = 1 << 7;

/// A term in one unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UnitHit {
    pub unit: u32,
    pub count: u16,
    /// The term is part of the unit's own name.
    pub in_name: bool,
}

/// A term in one document: a posting's head and units.
#[derive(Clone, Copy)]
pub struct Hit<'a>(pub &'a [u8]);

impl<'a> Hit<'a> {
    /// Appends the hit of a term that the text holds `count` times, some of them in `units`.
    pub fn write(out: &mut Vec<u8>, count: usize, in_path: bool, units: &[UnitHit]) {
        let code = |counts: &[u16], count: usize| {
            counts.iter().rposition(|&at| usize::from(at) <= count).unwrap_or(0)
        };
        let flag = |flag, is_set| if is_set { flag } else { 0 };
        let head = code(&FILE_COUNTS, count) as u8
            | flag(IN_PATH, in_path)
            | flag(IN_NAME, units.iter().any(|unit| unit.in_name));
        match units {
            [] => out.push(head),
            [only] if usize::from(only.count) == count => {
                out.push(head | ONE_UNIT);
                put_varint(out, only.unit.into());
            }
            _ => {
                out.push(head | MANY_UNITS);
                let (start, mut previous) = (out.len(), 0);
                for hit in units {
                    let low =
                        u64::from(hit.in_name) << 2 | code(&UNIT_COUNTS, hit.count.into()) as u64;
                    put_varint(out, u64::from(hit.unit - previous) << 3 | low);
                    previous = hit.unit;
                }
                let len = out.len() - start;
                put_varint(out, len as u64);
                let prefix = out.len() - start - len;
                out[start..].rotate_right(prefix);
            }
        }
    }

    /// How often the text holds the term.
    pub fn count(self) -> f32 {
        FILE_COUNTS[usize::from(self.0[0] & 15)].into()
    }

    pub fn in_path(self) -> bool {
        self.0[0] & IN_PATH != 0
    }

    pub fn in_name(self) -> bool {
        self.0[0] & IN_NAME != 0
    }

    pub fn units(self) -> impl Iterator<Item = UnitHit> + 'a {
        let (mut rest, mut unit) = (&self.0[1..], 0u32);
        let is_many = self.0[0] & MANY_UNITS != 0;
        if is_many {
            take_varint(&mut rest);
        }
        std::iter::from_fn(move || {
            let value = take_varint(&mut rest)? as u32;
            if !is_many {
                return Some(UnitHit {
                    unit: value,
                    count: self.count() as u16,
                    in_name: self.in_name(),
                });
            }
            unit = unit.wrapping_add(value >> 3);
            Some(UnitHit { unit, count: UNIT_COUNTS[value as usize & 3], in_name: value & 4 != 0 })
        })
    }
}

/// Appends a run of postings, which must be in order of document.
pub fn write_run(out: &mut Vec<u8>, postings: &[(u32, Hit)]) {
    let mut previous = 0;
    for &(document, hit) in postings {
        put_varint(out, (document - previous).into());
        out.extend(hit.0);
        previous = document;
    }
}

/// The postings of a run, with `first` added to each document.
pub fn read_run(mut run: &[u8], first: u32) -> impl Iterator<Item = (u32, Hit<'_>)> {
    let mut document = first;
    std::iter::from_fn(move || {
        // Most postings have only numbers of one byte. Their shapes alternate at random, so this
        // finds their length without a branch.
        if let &[gap, head, value, ..] = run {
            let has_units = u8::from(head >= ONE_UNIT);
            let value = value * has_units;
            let len = usize::from(1 + has_units) + usize::from(value * (head / MANY_UNITS));
            if let (..0x80, Some((hit, rest))) = (gap | value, run[1..].split_at_checked(len)) {
                (document, run) = (document.wrapping_add(gap.into()), rest);
                return Some((document, Hit(hit)));
            }
        }
        document = document.wrapping_add(take_varint(&mut run)? as u32);
        let (&head, mut rest) = run.split_first()?;
        if head & (ONE_UNIT | MANY_UNITS) != 0 {
            let value = take_varint(&mut rest)?;
            if head & MANY_UNITS != 0 {
                rest = rest.get(value as usize..)?;
            }
        }
        let hit = Hit(&run[..run.len() - rest.len()]);
        run = rest;
        Some((document, hit))
    })
}

pub fn put_varint(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

#[inline]
pub fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    let (mut value, mut shift) = (0, 0);
    loop {
        let (&byte, rest) = bytes.split_first()?;
        *bytes = rest;
        value |= u64::from(byte & 0x7f).wrapping_shl(shift);
        if byte < 0x80 {
            return Some(value);
        }
        shift += 7;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn postings_read_back_as_written() {
        let unit = |unit, count, in_name| UnitHit { unit, count, in_name };
        let many: Vec<_> = (1..200).map(|n| unit(n * 7, 2, n == 9)).collect();
        let cases =
            [(3, vec![]), (2, vec![unit(300, 2, true)]), (5, vec![unit(4, 1, false)]), (250, many)];
        let hits = cases.each_ref().map(|(count, units)| {
            let mut bytes = Vec::new();
            Hit::write(&mut bytes, *count, units.is_empty(), units);
            bytes
        });
        let mut run = Vec::new();
        write_run(
            &mut run,
            &[0, 1, 500, 70_000]
                .into_iter()
                .zip(hits.iter().map(|hit| Hit(hit)))
                .collect::<Vec<_>>(),
        );

        let read: Vec<_> = read_run(&run, 10).collect();
        assert_eq!(read.iter().map(|posting| posting.0).collect::<Vec<_>>(), [10, 11, 510, 70_010]);
        for ((_, hit), (count, units)) in read.iter().zip(&cases) {
            assert_eq!((hit.count(), hit.in_path()), (*count as f32, units.is_empty()));
            assert_eq!(&hit.units().collect::<Vec<_>>(), units);
        }
    }
}
