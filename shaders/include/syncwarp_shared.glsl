// syncwarp() for shared memory alone. It needs GL_KHR_memory_scope_semantics.
void syncwarp_shared() {
  controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
}
