import Foundation

/// Writes a line of results. Unlike `print`, it is not held back in a buffer, and it reports a full disk.
func output(_ line: String) throws { try FileHandle.standardOutput.write(contentsOf: Data((line + "\n").utf8)) }

/// Writes a line to standard error, and carries on if that is closed.
@Sendable func log(_ line: String) { writeToStandardError(line + "\n") }

func writeToStandardError(_ text: String) { try? FileHandle.standardError.write(contentsOf: Data(text.utf8)) }
