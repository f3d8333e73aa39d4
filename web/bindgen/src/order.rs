//! Puts a module's functions in order of name, and drops the names.
//!
//! Copies of one generic function then lie side by side, which makes the download a tenth smaller.

use std::convert::Infallible;
use std::error::Error;

use wasm_encoder::reencode::{self, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Parser, Payload,
    TypeRef,
};

type Reencoded<T = ()> = Result<T, reencode::Error>;

struct Order {
    /// Imported functions come first, and keep their numbers.
    imports: usize,
    /// The old number of each function, in the new order.
    old_numbers: Vec<usize>,
    new_numbers: Vec<u32>,
}

pub fn by_name(wasm: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
    let (mut imports, mut names) = (0, Vec::new());
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::ImportSection(section) => {
                for import in section.into_imports() {
                    imports += usize::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::FunctionSection(section) => names = vec![""; imports + section.count() as usize],
            Payload::CustomSection(section) if let KnownCustom::Name(parts) = section.as_known() => {
                for part in parts {
                    let Name::Function(functions) = part? else { continue };
                    for function in functions {
                        let function = function?;
                        names[function.index as usize] = function.name;
                    }
                }
            }
            _ => {}
        }
    }
    let mut old_numbers: Vec<_> = (0..names.len()).collect();
    old_numbers[imports..].sort_by_key(|&old| names[old]);
    let mut new_numbers = vec![0; names.len()];
    (0..).zip(&old_numbers).for_each(|(new, &old)| new_numbers[old] = new);

    let mut module = Module::new();
    Order { imports, old_numbers, new_numbers }.parse_core_module(&mut module, Parser::new(0), wasm)?;
    Ok(module.finish())
}

impl Order {
    /// A section's entries, one for each function that is not imported, in the new order.
    fn reordered<T: Clone>(
        &self,
        section: impl IntoIterator<Item = wasmparser::Result<T>>,
    ) -> Reencoded<Vec<T>> {
        let entries = section.into_iter().collect::<Result<Vec<_>, _>>()?;
        Ok(self.old_numbers[self.imports..].iter().map(|old| entries[old - self.imports].clone()).collect())
    }
}

impl Reencode for Order {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Reencoded<u32> {
        Ok(self.new_numbers[old as usize])
    }

    fn parse_function_section(
        &mut self,
        into: &mut FunctionSection,
        section: FunctionSectionReader<'_>,
    ) -> Reencoded {
        for signature in self.reordered(section)? {
            into.function(signature);
        }
        Ok(())
    }

    fn parse_code_section(&mut self, into: &mut CodeSection, section: CodeSectionReader<'_>) -> Reencoded {
        self.reordered(section)?.into_iter().try_for_each(|body| self.parse_function_body(into, body))
    }

    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader<'_>) -> Reencoded {
        Ok(())
    }
}
