import Foundation
import SeedbedBase
import SeedbedSchema

/// What has to be known of seed files to tell whether a store is current, which takes reading all of them. That of
/// large files is kept between runs, so that a boot does not read what has not changed.
package final class FileSummaries {
    private struct Summary: Codable {
        let stamp: String
        let size: Int
        var digest: String?
        /// By the path and the layout that were asked for. Nil inside for those that the file does not have.
        var findings: [String: Findings?] = [:]
        /// By the manifest's settings.
        var surveys: [String: CSVSurvey] = [:]
    }

    private static let largeFile = 1 << 20

    private let path: String?
    private var known: [String: Summary]
    private let run: String = UUID().uuidString
    private var needsSaving = false

    package init(keptAt path: String? = nil) {
        self.path = path
        let saved: Data? = path.flatMap(FileManager.default.contents)
        known = saved.flatMap { try? JSONDecoder().decode([String: Summary].self, from: $0) } ?? [:]
    }

    func digest(of file: SeedFile) throws -> String {
        try remembered(\.digest, of: file, file.digest)
    }

    func findings(in file: SeedFile, from path: String? = nil, layout: Layout? = nil) throws -> Findings? {
        let request = "\(layout?.rawValue ?? "") \(path ?? "")"
        return try remembered(\.findings[request], of: file) { try Findings(in: file, from: path, layout: layout) }
    }

    func csvSource(of file: SeedFile, level: Level, settings: CSVSettings = CSVSettings()) throws -> CSVSource {
        // Both read the whole file, so they do it side by side.
        let digest = Locked<Result<String, any Error>?>(nil)
        let survey: CSVSurvey = try remembered(\.surveys[settings.text?.description ?? ""], of: file) {
            let hashing = DispatchGroup()
            DispatchQueue.global().async(group: hashing) { digest.withLock { $0 = Result(catching: file.digest) } }
            defer { hashing.wait() }
            return try CSVSurvey(of: file, settings: settings)
        }
        let fileDigest: String = try remembered(\.digest, of: file) { try digest.current?.get() ?? file.digest() }
        return CSVSource(file: file, fileDigest: fileDigest, survey: survey, level: level, settings: settings)
    }

    /// Failing only costs the next boot some time.
    package func save() {
        guard let path, needsSaving else { return }
        try? publish(ByteSlice(JSONEncoder().encode(known.filter { $0.value.size > Self.largeFile })), at: path)
    }

    private func remembered<Value>(
        _ part: WritableKeyPath<Summary, Value?>, of file: SeedFile, _ workOut: () throws -> Value
    ) throws -> Value {
        // A file that is not on disk has no stamp, and is not known from an earlier run.
        let stamp: String = file.stamp.isEmpty ? run : file.stamp
        var summary: Summary =
            known[file.path].flatMap { $0.stamp == stamp ? $0 : nil } ?? Summary(stamp: stamp, size: file.size)
        if let value = summary[keyPath: part] { return value }
        let value: Value = try workOut()
        summary[keyPath: part] = value
        known[file.path] = summary
        if !file.stamp.isEmpty, file.size > Self.largeFile { needsSaving = true }
        return value
    }
}
