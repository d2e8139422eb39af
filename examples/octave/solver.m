function solver(folder)
% An external algorithm for Octave and MATLAB: fill the gaps from a truncated higher-order SVD, again
% and again.
%
%   lacuna run ts1-table1 --external 'mine=examples/octave/launch octave examples/octave/solver.m'
  problem = jsondecode(fileread(fullfile(folder, 'problem.json')));
  data = load(fullfile(folder, 'observed.mat'));
  observed = data.observed;
  known = ~isnan(observed);
  ranks = field_or(problem, 'rank', field_or(problem, 'rank_bound', 5)) .* ones(numel(problem.shape), 1);
  step = field_or(problem.parameters, 'step', 1);
  tolerance = field_or(problem.parameters, 'tolerance', 1e-6);

  estimate = zeros(size(observed));
  result = struct('seconds', 0, 'stop_reason', 'iteration-limit', 'checkpoints', {{}});
  for iteration = 1:problem.max_iterations
    start = tic;
    previous = estimate;
    estimate(known) = estimate(known) + step * (observed(known) - estimate(known));
    estimate = truncate(estimate, ranks);
    converged = norm(estimate(:) - previous(:)) < tolerance * norm(estimate(:));
    result.seconds = result.seconds + toc(start);
    % Optional, and off the clock: points for the convergence curves.
    if problem.trace && (iteration < 10 || mod(iteration, 10) == 0)
      name = sprintf('checkpoint-%d.mat', iteration);
      save(fullfile(folder, name), 'estimate', '-v6');
      result.checkpoints{end + 1} = struct('file', name, 'iteration', iteration, 'seconds', result.seconds);
    end
    if converged
      result.stop_reason = 'converged';
      break
    end
  end

  save(fullfile(folder, 'estimate.mat'), 'estimate', '-v6');
  result.iterations = iteration;
  file = fopen(fullfile(folder, 'result.json'), 'w');
  fprintf(file, '%s', jsonencode(result));
  fclose(file);
end

function tensor = truncate(tensor, ranks)
% Projects each mode on its leading singular vectors.
  order = numel(ranks);
  for k = 1:order
    modes = [k, 1:k - 1, k + 1:order];
    moved = permute(tensor, modes);
    [basis, ~, ~] = svd(moved(:, :), 'econ');
    basis = basis(:, 1:min(ranks(k), size(basis, 2)));
    tensor = ipermute(reshape(basis * (basis' * moved(:, :)), size(moved)), modes);
  end
end

function value = field_or(fields, name, value)
  if isfield(fields, name)
    value = fields.(name);
  end
end
