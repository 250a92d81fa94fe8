#if canImport(CoreML)
    import CoreML
    import Foundation

    // Core ML may pad an array's rows or order its axes as it likes, so both ways go by strides.
    extension Tensor {
        init(copying array: MLMultiArray) throws {
            let shape = array.shape.map { $0.intValue }
            switch array.dataType {
            case .float32: self.init(shape: shape, values: .float32(Self.read(array, shape: shape)))
            case .int32: self.init(shape: shape, values: .int32(Self.read(array, shape: shape)))
            default:
                throw TranslatorError.modelFailed(reason: "an output is neither float32 nor int32")
            }
        }

        func multiArray() throws -> MLMultiArray {
            switch values {
            case .float32(let numbers): try multiArray(of: numbers, as: .float32)
            case .int32(let numbers): try multiArray(of: numbers, as: .int32)
            }
        }

        private static func read<Number: MLShapedArrayScalar>(
            _ array: MLMultiArray, shape: [Int]
        ) -> [Number] {
            array.withUnsafeBufferPointer(ofType: Number.self) { buffer in
                let layout = Layout(shape: shape, strides: array.strides.map { $0.intValue })
                var numbers: [Number] = []
                numbers.reserveCapacity(array.count)
                for start in layout.runStarts {
                    numbers += buffer[start..<start + layout.runLength]
                }
                return numbers
            }
        }

        private func multiArray<Number: MLShapedArrayScalar>(
            of numbers: [Number], as type: MLMultiArrayDataType
        ) throws -> MLMultiArray {
            guard numbers.count == shape.reduce(1, *) else {
                throw TranslatorError.modelFailed(
                    reason: "an input does not fill its shape \(shape)")
            }
            let array = try MLMultiArray(shape: shape.map { NSNumber(value: $0) }, dataType: type)
            array.withUnsafeMutableBufferPointer(ofType: Number.self) { buffer, strides in
                let layout = Layout(shape: shape, strides: strides)
                for (run, start) in layout.runStarts.enumerated() {
                    let slots = buffer[start..<start + layout.runLength]
                    let source = numbers[(run * layout.runLength)...].prefix(layout.runLength)
                    _ = UnsafeMutableBufferPointer(rebasing: slots).initialize(from: source)
                }
            }
            return array
        }
    }

    /// Where an array's numbers lie in its buffer, in row-major order, as unbroken runs.
    private struct Layout {
        private(set) var runLength = 1
        private(set) var runStarts = [0]

        init(shape: [Int], strides: [Int]) {
            var axes = Array(zip(shape, strides))
            while let (size, stride) = axes.last, stride == runLength {
                runLength *= size
                axes.removeLast()
            }
            for (size, stride) in axes {
                runStarts = runStarts.flatMap { start in (0..<size).map { start + $0 * stride } }
            }
        }
    }
#endif
