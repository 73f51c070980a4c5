#pragma once

#include "cuda/ptx/module.hpp"
#include "simulator/program/program.hpp"

namespace lanewise::sim {

// Which of the files that a module names are the user's. The toolkit's headers are not, so that a
// finding names the user's line.
struct KernelSources {
  enum class Kind {
    compiled,  // `main`, `headers` and whatever lies in `folders`
    ptx,       // `main` is the PTX, and other files are known only by their names
    program,   // every file outside the toolkit and the system; `main` is only a name
  };

  Kind kind = Kind::compiled;
  SourceFile main;
  std::vector<SourceFile> headers;
  std::vector<std::string> folders;
};

struct UsersFiles {
  std::vector<SourceFile> files;  // The main one is first.
  std::map<u32, u32> places;      // in `files`, by PTX's numbers
};

UsersFiles users_files(const cuda::ptx::Module& module, const KernelSources& sources);

}  // namespace lanewise::sim
