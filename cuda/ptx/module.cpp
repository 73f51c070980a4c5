#include "cuda/ptx/module.hpp"

#include <mutex>
#include <utility>

#include "cuda/ptx/body.hpp"
#include "cuda/ptx/debug_info.hpp"
#include "cuda/ptx/declarations.hpp"
#include "cuda/ptx/expressions.hpp"

namespace lanewise::cuda::ptx {

struct Module::Shared {
  std::string text;
  std::string file;
  std::mutex lock;
  std::unordered_map<std::string_view, Body> bodies;
  std::optional<SourceVariables> source_variables;
};

// A directive that it does not know is passed over, since a driver may know it.
class ModuleReader {
 public:
  explicit ModuleReader(Module& module)
      : module_(module), in_({module.shared_->text}, module.file()) {}

  void read() && {
    for (bool is_extern = false; !in_.peek().empty();) {
      const bool was_extern = std::exchange(is_extern, in_.peek() == ".extern");
      space_named(in_.peek()) ? variables(was_extern) : directive(in_.take());
    }
    for (const auto& [alias, name] : aliases_) {
      const auto found = module_.routine_numbers_.find(name);
      if (found != module_.routine_numbers_.end())
        module_.routine_numbers_.emplace(alias, found->second);
    }
  }

 private:
  void directive(std::string_view word) {
    if (word == ".entry" || word == ".func") {
      routine(word == ".entry");
    } else if (word == ".file") {
      const auto number = static_cast<u32>(in_.integer());
      const std::string_view quoted = in_.take();
      module_.source_files_[number] = quoted.substr(1, quoted.size() - 2);
    } else if (word == ".section") {
      const std::string_view name = in_.take();
      module_.sections_[name] = in_.skip_braces();
    } else if (word == ".address_size") {
      module_.address_bits_ = in_.integer();
    } else if (word == ".target") {
      do {
        if (in_.take() == "debug") module_.is_unoptimised_ = true;
      } while (in_.accept(","));
    } else if (word == ".alias") {
      const std::string_view alias = in_.name();
      in_.expect(",");
      aliases_.emplace_back(alias, in_.name());
    }
  }

  Variable named(Variable variable) {
    variable.name = in_.name();
    read_extents(in_, module_.file(), variable);
    return variable;
  }

  // A definition takes the place of an extern declaration.
  void variables(bool is_extern) {
    Variable model = read_attributes(in_);
    model.is_extern = is_extern;
    do {
      const Variable added = named(model);
      const auto [place, is_new] =
          module_.variable_numbers_.try_emplace(added.name, module_.variables_.size());
      if (is_new) module_.variables_.push_back(added);
      if (!is_extern) module_.variables_[place->second] = added;
    } while (in_.accept(","));
    in_.skip_statement();
  }

  std::vector<Variable> parameter_list() {
    std::vector<Variable> list;
    if (!in_.accept("(") || in_.accept(")")) return list;
    do {
      list.push_back(named(read_attributes(in_)));
    } while (in_.accept(","));
    in_.expect(")");
    return list;
  }

  Dim3 block_size() {
    Dim3 size{read_whole_constant(in_)};
    if (in_.accept(",")) size.y = read_whole_constant(in_);
    if (in_.accept(",")) size.z = read_whole_constant(in_);
    return size;
  }

  void routine(bool is_kernel) {
    if (in_.accept(".attribute")) {
      while (in_.take() != ")" || in_.peek() == ")") {
      }
    }
    Routine made{.is_kernel = is_kernel, .results = parameter_list()};
    made.name = in_.name();
    made.parameters = parameter_list();
    while (in_.peek() != "{") {
      const std::string_view word = in_.take();
      if (word == ";") return;
      if (word == ".pragma") in_.skip_statement();
      if (word == ".maxntid") made.largest_block = block_size();
      if (word == ".reqntid") made.required_block = block_size();
    }
    made.body = in_.skip_braces();
    if (module_.routine_numbers_.try_emplace(made.name, module_.routines_.size()).second)
      module_.routines_.push_back(std::move(made));
  }

  Module& module_;
  Tokens in_;
  std::vector<std::pair<std::string_view, std::string_view>> aliases_;
};

Module::Module(std::string text, std::string file) : shared_(std::make_shared<Shared>()) {
  shared_->text = std::move(text);
  shared_->file = std::move(file);
  ModuleReader(*this).read();
}

const std::string& Module::file() const { return shared_->file; }

const Variable* Module::variable(std::string_view name) const {
  const auto found = variable_numbers_.find(name);
  return found == variable_numbers_.end() ? nullptr : &variables_[found->second];
}

const Routine* Module::routine(std::string_view name) const {
  const auto found = routine_numbers_.find(name);
  return found == routine_numbers_.end() ? nullptr : &routines_[found->second];
}

const Body& Module::body_of(const Routine& routine) const {
  const std::scoped_lock held(shared_->lock);
  const auto found = shared_->bodies.find(routine.name);
  if (found != shared_->bodies.end()) return found->second;
  return shared_->bodies.emplace(routine.name, read_body(routine, file())).first->second;
}

std::vector<Operand> Module::initializer_of(const Variable& variable) const {
  return read_initializer(variable.initializer, file());
}

// With the lock held.
void Module::read_debug_info() const {
  if (shared_->source_variables) return;
  const auto section = [&](std::string_view name) {
    return sections_.contains(name) ? sections_.at(name) : Excerpt{};
  };
  shared_->source_variables = read_source_variables(
      section(".debug_abbrev"), section(".debug_info"), section(".debug_loc"), file());
}

const std::vector<SourceVariable>& Module::source_variables_in(const Variable& local) const {
  const std::scoped_lock held(shared_->lock);
  read_debug_info();
  return shared_->source_variables->in_memory[local.name];
}

const RegisterVariables& Module::register_variables_in(const Routine& routine) const {
  const std::scoped_lock held(shared_->lock);
  read_debug_info();
  return shared_->source_variables->in_registers[std::string(routine.name)];
}

}  // namespace lanewise::cuda::ptx
