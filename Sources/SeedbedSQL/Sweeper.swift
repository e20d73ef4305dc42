import CSeedbedSQLite
import SeedbedBase

/// An SQL function that passes an integer and a text to Swift, and is true once that wants no more or has thrown.
final class Sweeper {
    typealias Visit = (Int, ByteView) throws -> Bool

    @exclusivity(unchecked) private var visit: Visit?
    private var failure: (any Error)?

    /// The connection must not outlive this.
    func register(as name: String, in connection: OpaquePointer?) -> Int32 {
        sqlite3_create_function(
            connection, name, 2, SQLITE_UTF8 | SQLITE_DIRECTONLY, Unmanaged.passUnretained(self).toOpaque(),
            { context, _, values in
                guard let values, let address = sqlite3_user_data(context) else { return }
                let (number, text) = (Int(sqlite3_value_int64(values[0])), ByteView(value: values[1]))
                if Unmanaged<Sweeper>.fromOpaque(address)._withUnsafeGuaranteedRef({ $0.stops(number, text) }) {
                    sqlite3_result_int(context, 1)
                }
            }, nil, nil)
    }

    /// Runs a statement that calls the function. `visit` may run other such statements.
    func visiting(with visit: Visit, _ run: () throws -> Bool) throws -> Bool {
        try withoutActuallyEscaping(visit) { visit in
            let outer: Visit? = exchange(&self.visit, with: visit)
            defer { (self.visit, failure) = (outer, nil) }
            let result: Bool = try run()
            if let failure { throw failure }
            return result
        }
    }

    private func stops(_ number: Int, _ text: ByteView) -> Bool {
        do { return try visit?(number, text) != true } catch {
            failure = error
            return true
        }
    }
}

extension ByteView {
    /// Empty for NULL.
    init(value: OpaquePointer?) {
        let start: UnsafeRawPointer? = sqlite3_value_blob(value)
        self.init(UnsafeRawBufferPointer(start: start, count: start == nil ? 0 : Int(sqlite3_value_bytes(value))))
    }
}
