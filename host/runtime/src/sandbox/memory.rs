//! A guest's memory, laid out as Wasmtime does it but in huge pages: one takes the place of the
//! hundreds of page faults that are otherwise a tenth of a hook's time.

use neuralmind_os::huge_pages::Reservation;
use wasmtime::{LinearMemory, MemoryCreator, MemoryType};

/// The memory starts with a stack of 1 MiB, which grows down, and seldom this far.
const DEEP_STACK: usize = 896 << 10;

pub struct HugePages;

struct Memory {
    addresses: Reservation,
    size: usize,
}

// SAFETY: a memory starts as zeros, and has the reservation and the guards that the code relies on.
#[allow(unsafe_code)]
unsafe impl MemoryCreator for HugePages {
    fn new_memory(
        &self,
        _: MemoryType,
        size: usize,
        _maximum: Option<usize>,
        reserved: Option<usize>,
        guard: usize,
    ) -> Result<Box<dyn LinearMemory>, String> {
        let addresses = Reservation::new(reserved.unwrap_or(size), guard, DEEP_STACK);
        let mut memory = Memory { addresses: addresses.map_err(|it| it.to_string())?, size: 0 };
        memory.grow_to(size).map_err(|it| it.to_string())?;
        Ok(Box::new(memory))
    }
}

// SAFETY: it never moves, and every address past its size faults: a guest's pages are whole pages
// of the system.
#[allow(unsafe_code)]
unsafe impl LinearMemory for Memory {
    fn byte_size(&self) -> usize {
        self.size
    }

    fn byte_capacity(&self) -> usize {
        self.addresses.capacity()
    }

    fn grow_to(&mut self, size: usize) -> wasmtime::Result<()> {
        self.addresses.open(size)?;
        self.size = size;
        Ok(())
    }

    fn as_ptr(&self) -> *mut u8 {
        self.addresses.start()
    }
}
