//! Sorts that share their machine code.
//!
//! Each use of `sort_by` is compiled anew, at some kilobytes, and twice if it is generic over the weight.

/// A stable sort. The standard library sorts the keys apart from the items, so all uses share the same code.
pub(super) fn sort_by_number<T>(items: &mut [T], number: impl FnMut(&T) -> u64) {
    items.sort_by_cached_key(number);
}
