"""How often the ablation's intervals miss the truth, in simulated experiments.

python -m benchmarks.ablation_false_alarms
"""

from tests.evaluation.simulation import World, false_alarm_rate

EXPERIMENTS = 2000
WORLDS = {
    "1 arm, seed deviation 1": (1, 1),
    "2 arms, seed deviation 1": (1,) * 3,
    "10 arms, seed deviation 1": (1,) * 11,
    "10 arms, seed deviation 0.3": (0.3,) * 11,
    "10 arms, noise from sentences alone": (0,) * 11,
    "Damaged data: the baseline and 1 arm at 3, a clean arm at 0.6": (3, 0.6, 3),
    "Damaged data: the baseline and 7 arms at 3, 3 clean arms at 0.6": (3, *[0.6] * 3, *[3] * 7),
    "The baseline at 3, and all 10 arms at 0.6": (3, *[0.6] * 10),
}

if __name__ == "__main__":
    print("| Experiment | 2 seeds | 3 seeds |\n| --- | --- | --- |")
    for name, deviations in WORLDS.items():
        rates = (false_alarm_rate(World(deviations, seeds), EXPERIMENTS) for seeds in (2, 3))
        print(f"| {name} | {' | '.join(f'{rate:.1%}' for rate in rates)} |")
